"""The source and the wording of each reason that the kernel can give."""

from orders_knn import kernel

SOURCES = ("personal", "popular", "new")

REASONS = {
    kernel.POPULAR: ("popular", "Popular with other customers"),
    kernel.ONCE_POPULAR: ("popular", "Other customers ordered from here in the past"),
    kernel.ORDERED: ("personal", "You have ordered from here before"),
    kernel.REGULAR: ("personal", "You have ordered from here several times"),
    kernel.CHOSEN: ("personal", "{method}"),
    kernel.NEW: ("new", "New: be the first to order from here"),
    kernel.NEW_CUISINE: ("new", "New, and serves {cuisine}, like places you order from"),
    kernel.ALSO_ORDER: ("personal", "People who order from {restaurant} also order from here"),
    kernel.BASED_ON: ("personal", "Because you ordered from {restaurant}"),
}


class Wording:
    """Puts a reason and its subject, a restaurant or a cuisine, into words."""

    def __init__(self, names: list[str], cuisines: list[str], method: str) -> None:
        subjects = {"{restaurant}": names, "{cuisine}": cuisines, "{method}": [method]}
        self.parts: list[tuple[str, str, list[str], str]] = []
        for source, template in REASONS.values():
            slot = next((slot for slot in subjects if slot in template), "{}")
            before, _, after = template.partition(slot)
            self.parts.append((source, before, subjects.get(slot, [""]), after))

    def __call__(self, reason: int, subject: int) -> str:
        _, before, subjects, after = self.parts[reason]
        return before + subjects[subject] + after
