"""One file for each thing that is hooked. Each has a `place` function, which `install` calls."""
