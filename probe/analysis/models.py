"""Tells whether two fits are of the same model."""

from probe.capture.log import Call, Params

# Settings that a repeated evaluation of one model may change.
_INCIDENTAL = ("random_state", "seed", "n_jobs", "verbose")


def model_key(call: Call, params: Params) -> str:
    """Equal for the same class with the same settings, once a candidate's `params` are set."""
    replaced = tuple(f"{name}__" for name in params)  # A new step brings its own settings.
    settings = {name: v for name, v in call.model.items() if not name.startswith(replaced)} | params
    kept = sorted((name, repr(v)) for name, v in settings.items() if not name.endswith(_INCIDENTAL))
    return repr((call.model_name, kept))
