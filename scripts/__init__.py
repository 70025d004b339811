"""What only project.yml runs. This package is not in the wheel."""
