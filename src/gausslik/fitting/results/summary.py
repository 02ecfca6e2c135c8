"""What a Fit says about itself."""

from gausslik.arrays import Array
from gausslik.fitting.errors_in_x import ErrorsInXModel
from gausslik.fitting.model import LinearModel
from gausslik.fitting.results.diagnostics import ruling_row, twin_columns
from gausslik.fitting.results.display import Summary, decimals, number, p_value
from gausslik.fitting.results.measures import Measures


def summarise(fit: Measures, intervals: Array) -> Summary:
    """Lay out the coefficients, the measures of fit and the notes."""
    header = ["term", "estimate", "std. error", "95% from", "95% to", "p-value"]
    columns = fit.names, fit.coef, fit.se, intervals, fit.p_values
    rows = [
        [name, *map(number, (coef, se, *ends)), p_value(p)]
        for name, coef, se, ends, p in zip(*columns, strict=True)
    ]
    noise, df = fit._model.noise, str(fit.df_residual)
    if noise.penalty is not None:  # ridge has no p-values, and its df need not be whole
        header, rows, df = header[:-1], [row[:-1] for row in rows], decimals(fit.df_residual, 2)

    sizes = [f"n = {fit.n}", f"residual df = {df}"]
    if not noise.known:
        sizes.append(f"RSS = {number(fit.rss)}")
        if noise.is_plain and isinstance(fit._model, LinearModel):
            sizes.append(f"R² = {decimals(fit.r_squared, 4)}")
    if fit.chi2 is not None and fit.chi2_p_value is not None:
        spread = [f"χ² = {number(fit.chi2)}", f"p-value of χ²: {p_value(fit.chi2_p_value)}"]
    elif noise.law == "gaussian":
        spread = [f"variance ({noise.method.upper()}) = {number(fit.variance)}"]
        spread.append(f"residual standard error = {number(fit.sigma)}")
    else:
        spread = [f"scale = {number(fit.scale)}"]
    if fit.rho is not None:
        spread.append(f"ρ = {decimals(fit.rho, 4)}")
    if fit.df is not None:
        spread.append(f"ν = {fit.df:.3g} ({'estimated' if noise.df is None else 'fixed'})")
    name = "restricted log-likelihood" if noise.method == "reml" else "log-likelihood"
    scores = [f"{name} = {decimals(fit.loglik, 4)}"]
    scores += [f"AIC = {decimals(fit.aic, 2)}", f"BIC = {decimals(fit.bic, 2)}"]
    lines = [", ".join(line) for line in (sizes, spread, scores)]
    return Summary(describe(fit), header, rows, lines + notes(fit), warning(fit))


def describe(fit: Measures) -> str:
    """Name the model and its assumptions in one line."""
    model, noise = fit._model, fit._model.noise
    law = {"gaussian": "Gaussian", "laplace": "Laplace", "student": "Student-t"}[noise.law]
    parts = [f"{law}{' AR(1)' if noise.correlation else ''} noise"]
    if noise.known:
        parts.append("known sd in x and y" if isinstance(model, ErrorsInXModel) else "known sd")
    elif model.weights is not None:
        parts.append("weighted")
    options = {
        "within groups": model.groups is not None,
        "clustered": model.clusters is not None,
        "REML": noise.method == "reml",
        "ridge": noise.penalty is not None,
    }
    parts += [name for name, used in options.items() if used]
    return f"{model.title} ({', '.join(parts)})"


def warning(fit: Measures) -> str:
    """Return what makes the whole table doubtful, if anything does."""
    if (constant := fit._estimate.constant_rss) is None:
        return ""
    return (
        "Warning: this curve fits little or no better than a constant "
        f"(RSS {number(fit.rss)} against {number(constant)}), though other starts were tried. "
        "Plot it over the data, and check the function and the start."
    )


def notes(fit: Measures) -> list[str]:
    """Return whatever a reader of the numbers must also know."""
    noise, found = fit._model.noise, []
    if fit.dropped:
        found.append(f"Rows dropped for missing values: {len(fit.dropped)}.")
    if fit.n < len(fit.residuals):
        found.append(f"Rows of weight zero, not counted: {len(fit.residuals) - fit.n}.")
    if fit.redundant:
        found.append(f"Redundant, so not estimated or counted: {', '.join(fit.redundant)}.")
    if fit.scale == 0:
        found.append("A perfect fit: the likelihood is unbounded as the variance shrinks to zero.")
    elif noise.penalty is not None:
        found.append("The standard errors and intervals describe the posterior.")
    elif fit._model.clusters is not None:
        found.append(
            f"The standard errors allow for {fit._df_t + 1} clusters, and are approximate."
        )
    elif not fit._model.is_least_squares:
        found.append("The standard errors and intervals are approximate.")
    if stopped := ", ".join(fit.names[j] for j in fit._estimate.at_bound):
        found.append(f"At a bound, where standard errors and p-values do not hold: {stopped}.")
    if fit._estimate.restarted:
        found.append("Your start led to a poor fit, so this one comes from another start.")
    if not fit._estimate.unique:
        found.append("Other coefficients fit exactly as well as these.")
    if fit.df is not None and fit.df < 1 and fit.scale:
        found.append("This is a local maximum: with df below 1 the likelihood may be unbounded.")
    if noise.law == "student" and noise.df is None and (fit.df or 0) >= 1e6:
        found.append("df is at the top of its range: Gaussian noise fits at least as well.")
    return found + ruling_row(fit) + twin_columns(fit)
