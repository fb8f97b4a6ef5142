"""Five laboratory studies of people learning rules. `lessons` reads them, and `likelihood` fits the model."""
