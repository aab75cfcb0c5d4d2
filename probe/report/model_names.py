"""Names a model by its class, and by the settings in which it differs from those beside it."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from probe.analysis.phrases import a_few, params_text
from probe.analysis.runs import Run
from probe.capture.log import Activity, Params, Scalar

Varying = set[tuple[str, str]]  # The name of a model, and a setting in which such models differ.


def model_name(model: Activity) -> str:
    """Its class. A pipeline or search also names the model inside, as in `Pipeline(SVC)`."""
    kind = model.model_kind or model.model_name
    return kind if kind == model.model_name else f"{model.model_name}({kind})"


def model_names(run: Run) -> list[str]:
    return list(filter(None, dict.fromkeys(model_name(each.model) for each in run.attempts)))


def only_model(run: Run) -> Activity | None:
    return run.attempts[0].model if run.candidates == 1 and run.attempts else None


def varying_settings(models: Iterable[Activity | None]) -> Varying:
    """The settings that are worth showing, because they tell models of one class apart."""
    values: dict[tuple[str, str], list[Scalar]] = defaultdict(list)
    totals: Counter[str] = Counter()
    for model in filter(None, models):
        totals[name := model_name(model)] += 1
        for setting, value in (model.model or {}).items():
            values[name, setting].append(value)
    # A step that only some pipelines have is a difference, but its own settings are none.
    return {
        (name, setting)
        for (name, setting), seen in values.items()
        if len(set(seen)) > 1 or (len(seen) < totals[name] and "__" not in setting)
    }


def settings_of(model: Activity | None, varying: Varying) -> Params:
    if model is None:
        return {}
    name = model_name(model)
    return {k: v for k, v in (model.model or {}).items() if (name, k) in varying}


def settings_text(settings: Params) -> str:
    """The settings as text. A pipeline's `step__` prefixes stay only where names would clash."""
    endings = Counter(name.rpartition("__")[2] for name in settings)
    texts = []
    for name, value in settings.items():
        ending = name.rpartition("__")[2]
        if isinstance(value, str) and value.lower() == ending:  # A step named after its class.
            texts.append(value)
        elif not str(value).startswith("list of "):  # The steps themselves say more.
            texts.append(params_text({ending if endings[ending] == 1 else name: value}))
    return a_few(texts, 4)
