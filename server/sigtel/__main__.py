"""`python -m sigtel`."""

from sigtel.cli import main

if __name__ == "__main__":
    main()
