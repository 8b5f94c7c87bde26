"""What each scheme costs a device in the field. docs/planning.md gives the model."""
