"""The commands, one a module. Its `command` is a function, or a `typer.Typer` for a group."""
