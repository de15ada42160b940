"""How large chunks may be."""

from typing import NamedTuple

from atomc.support.diagnostics import ConfigError, diagnose

USUAL_TARGET = 512
#: An adaptive maximum, by the most tokens that a document may have to get it.
ADAPTIVE = ((1999, 300), (10_000, 500))
ADAPTIVE_LARGEST = 1000


class Budget(NamedTuple):
    target: int
    maximum: int
    overlap: int
    minimum: int


class Sizes(NamedTuple):
    """What the user asked for. None stands for the default, which follows from the others."""

    target: int | None = None
    max_tokens: int | None = None
    overlap: int | None = None
    min_tokens: int | None = None

    def budget(self) -> Budget:
        """Raises `ConfigError` if the sizes contradict one another."""
        target = self.target or self.max_tokens or USUAL_TARGET
        overlap = target // 8 if self.overlap is None else self.overlap
        minimum = target // 10 if self.min_tokens is None else self.min_tokens
        budget = Budget(target, self.max_tokens or target * 3 // 2, overlap, minimum)
        for is_wrong, message in (
            (target > budget.maximum, f"the target, {target}, is above the maximum, {budget.maximum}"),
            (overlap >= target, f"the overlap, {overlap}, must be below the target, {target}"),
            (minimum > target, f"the minimum, {minimum}, is above the target, {target}"),
        ):
            if is_wrong:
                raise ConfigError(diagnose("config", message))
        return budget

    def within(self, maximum: int) -> "Sizes":
        """These sizes under a further limit. One that no longer fits gives way to its default."""
        maximum = min(maximum, self.max_tokens or maximum)
        target = min(self.target or maximum, maximum)
        overlap, minimum = (size if size is None or size < target else None for size in self[2:])
        return Sizes(target, maximum, overlap, minimum)

    def over(self, configured: "Sizes") -> "Sizes":
        """These flags, completed with the configured sizes that do not contradict them."""
        if limit := self.target or self.max_tokens:
            target, maximum, overlap, minimum = configured
            configured = Sizes(
                target if target and target <= limit else None,
                maximum if maximum and maximum >= limit else None,
                *(size if size is not None and size < limit else None for size in (overlap, minimum)),
            )
        return Sizes(*(other if own is None else own for own, other in zip(self, configured, strict=True)))
