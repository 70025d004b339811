"""Running a training that can be stopped and resumed, and packaging its result."""
