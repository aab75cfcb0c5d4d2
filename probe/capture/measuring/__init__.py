"""`probe run --measure`: keeps copies while the program runs, then scores it without its leaks."""
