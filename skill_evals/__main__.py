"""`python -m skill_evals`."""

from skill_evals.cli import main

raise SystemExit(main())
