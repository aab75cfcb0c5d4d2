"""The probe inside other tools: `pytest --probe` and `%load_ext probe`."""
