"""The e-values of linear models, straight from their definitions and without evlib."""

import numpy as np
from scipy import linalg, optimize, special, stats


def residuals(columns, values):
    return values - columns @ np.linalg.lstsq(columns, values, rcond=1e-10)[0]


def unmet_tail(a, e):
    """The least doubt about t > 0. The rows with a < 0 may lack a right tail, the rest a left."""
    n, skew = len(e), stats.skew(e)
    if abs(skew) <= 4.75 * np.sqrt(6 * (n - 2) / ((n + 1) * (n + 3))):
        return 0
    share = optimize.brentq(
        lambda p: stats.bernoulli.stats(p, moments="s") + np.sign(skew) * stats.skew(a),
        1e-9,
        1 - 1e-9,
    )
    size = abs(skew) / np.sqrt(n) / (2 * share) ** (1 / 3)
    return np.clip(13 / 3 * (size - 0.18), 0, size) * min(2000 / (n * share), 1)


def shrunk(t, variance, cubes, effective, dof, least):
    """What the safeguard makes of t > 0, where the sums of a² and of e² are 1."""
    if effective <= 0:
        return 0
    variance = max(variance, 1 / dof)
    t /= np.sqrt(variance * dof)
    danger = max(-1.5 * cubes / variance**1.5, least)
    t = np.roots([danger / 2 + 10 * danger**2, 1, -t]).max()
    fewer = min(effective, dof)
    return np.sqrt(dof * ((1 + t**2 / fewer) ** (fewer / dof) - 1))


def guarded_evalue(others, tested, y, scale=1, guard=True, by_group=False):
    """The two-sided e-value under Normal(scale), for a model with an intercept.

    Only groups have Σa³e³ itself. In regression a³ gives way to its straight-line fit in a, and
    the sum counts as far as the residuals' kurtosis stands out.
    """
    others = np.column_stack([np.ones(len(y)), others])
    x, y = residuals(others, tested), residuals(others, y)
    n, e = len(y), residuals(x, y)
    fit, free = y - e, n - np.linalg.matrix_rank(others)
    if guard:
        dof = free - np.linalg.matrix_rank(x)
        t = np.sqrt(fit @ fit / (e @ e) * dof)
        a, r = fit / np.linalg.norm(fit), e / np.linalg.norm(e)
        leverage = a**2 @ (a**2 + (n - dof - 1) / n)
        variance = a**2 @ r**2 / (1 - leverage)
        cubes = a**3 @ r**3
        if not by_group:
            line = a**3 - residuals(np.vander(a, 2), a**3)
            cubes = line @ r**3 * np.clip(stats.kurtosis(e) / np.sqrt(24 / n) / 4.75, 0, 1)
        effective = (1 - leverage) / np.sum(a**4)
        y = e + fit * shrunk(t, variance, cubes, effective, dof, unmet_tail(a, r)) / t
    covariance = np.eye(n) + scale**2 * x @ x.T
    share = y @ np.linalg.solve(covariance, y) / (y @ y)
    return share ** (-free / 2) / np.sqrt(np.linalg.det(covariance))


def groups_evalue(*groups, scale=1, guard=True):
    levels = np.eye(len(groups)).repeat([len(group) for group in groups], axis=0)
    return guarded_evalue(levels[:, :0], levels, np.hstack(groups), scale / np.sqrt(2), guard, True)


def correlation_ratio(rho, r, n):
    """Fisher's integral for the density of r, over the same with no correlation."""
    w, weights = special.roots_legendre(200)
    w = 15 * (w + 1)
    areas = [(np.cosh(w) - np.multiply.outer(v, r)[..., None]) ** (1.0 - n) for v in (rho, 0)]
    return (1 - rho**2) ** ((n - 1) / 2) * (areas[0] @ weights) / (areas[1] @ weights)


def correlation_evalue(x, y):
    """The default two-sided e-value for a few pairs."""
    n, pairs = len(x), stats.zscore([x, y], axis=1) / np.sqrt(len(x))
    r = pairs[0] @ pairs[1]
    leverage = np.sqrt((pairs**4).sum(axis=1).prod())
    free, t = (n - 1) / n - leverage, abs(r) * np.sqrt((n - 2) / (1 - r**2))

    def guarded(a, b):
        least = max(unmet_tail(np.sign(r) * a, b), unmet_tail(np.sign(r) * b, a))
        cubes = leverage * (a**3 @ b + a @ b**3) / 2 + np.sum(a**3) * np.sum(b**3) / n
        return shrunk(t, a**2 @ b**2 / free, np.sign(r) * cubes, free / leverage, n - 2, least)

    t = max(guarded(*pairs), guarded(*np.linalg.inv(linalg.sqrtm(pairs @ pairs.T)) @ pairs))
    z, weights = special.roots_legendre(100)
    z, weights = 4 * (z + 1), 4 * weights * stats.norm.pdf(4 * (z + 1))
    sides = (t / np.sqrt(n - 2 + t**2), -abs(r))  # the bet away from the data is left alone
    return sum(weights @ correlation_ratio(np.tanh(z), each, n) for each in sides)
