"""The catalogue: one short stand-alone experiment per question."""
