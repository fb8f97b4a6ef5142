"""`python -m solver_ai` is `solver`."""

from .cli.main import main

raise SystemExit(main())
