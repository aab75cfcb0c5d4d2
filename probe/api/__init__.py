"""The public functions. Import them from `probe` itself."""
