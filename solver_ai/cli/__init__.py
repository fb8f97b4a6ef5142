"""The `solver` command: thin commands, one file each."""
