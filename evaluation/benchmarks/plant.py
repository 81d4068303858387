"""An invented plant of any size. The same seed gives the same plant."""

import csv
import io
from collections import Counter
from collections.abc import Iterator
from datetime import UTC, date, datetime, timedelta
from random import Random

from knowledge.history import WorkOrder

CATEGORY = "process line"
PLACES = """infeed, outfeed, upper, lower, main, auxiliary, transfer, return, dosing, cooling,
washing, drying, sorting, lifting, mixing, sealing"""
PARTS = """pump, valve, motor, gearbox, fan, heater, conveyor, cylinder, spindle, compressor,
roller, clutch, brake, agitator, blower, auger, turntable, gripper, hoist, nozzle"""
SYMPTOMS = """runs hot, vibrates, leaks oil, stalls under load, will not start, draws high current,
loses pressure, makes a grinding noise, moves too slowly, trips at random, drifts out of position"""
CAUSES = {
    "a worn bearing": "Replace the bearing",
    "a clogged filter": "Clean the filter",
    "a split seal": "Fit a new seal",
    "a loose coupling": "Tighten the coupling",
    "a corroded terminal": "Remake the terminal",
    "air in the supply line": "Bleed the supply line",
    "a stretched belt": "Tension the belt",
    "a dirty sensor": "Wipe the sensor",
    "too little lubricant": "Top up the lubricant",
    "a bent shaft": "Straighten the shaft",
}
TIMES = """after an hour, on a cold start, at full speed, since the last service, during changeover,
on the night shift, with a heavy batch, after cleaning"""
ENTRY = """\
## {code} {Thing} {symptom}

The alarm is raised when the {thing} {symptom} for more than {seconds} seconds. It is most often
seen {time}. The usual cause is {cause} in the {thing}.

WARNING: Isolate the {thing} and wait until it stands still.

1. {fix}.
2. Run the {thing} for {seconds} minutes and watch its reading.
"""
ORDERS_A_MACHINE = 500


class Plant:
    def __init__(self, seed: str, entries: int) -> None:
        self.random = Random(seed)
        self.seed = seed
        self.entries = [self._entry(number) for number in range(entries)]
        self.filed: Counter[str] = Counter()

    def manual(self) -> str:
        sections = [ENTRY.format(Thing=it["thing"].capitalize(), **it) for it in self.entries]
        return "\n".join([f"# Line manual {self.seed}\n", *sections])

    def question(self) -> str:
        return f"Why would the {self._problem(self.random.choice(self.entries))}?"

    def draft(self) -> str:
        """A sentence on every fifth fault of the manual, in words of its own."""
        claim = "If the {thing} {symptom}, {cause} is usually to blame."
        return " ".join(claim.format(**entry) for entry in self.entries[::5])

    def log(self, lines: int) -> str:
        """A service's, which starts to fail shortly after a deployment."""
        start, turn = datetime(2024, 5, 1, tzinfo=UTC), lines * 3 // 4
        said = ["INFO request served in {took} ms"] * turn + ["INFO deployed v2: queue_size=4"]
        said += ["ERROR queue full after {took} ms"] * (lines - turn)
        return "\n".join(
            f"{start + timedelta(seconds=at):%FT%TZ} {line.format(took=self.random.randrange(99))}"
            for at, line in enumerate(said)
        )

    def fault(self) -> dict[str, str]:
        """Every other one, on average, has a code. None repeats a code on its machine, which
        would be an alarm storm and start no run."""
        entry = self.random.choice(self.entries)
        code = self.random.choice([entry["code"], ""])
        line = self.filed[code]
        self.filed[code] += bool(code)
        return {
            "machine_id": f"LINE-{line}",
            "system_category": CATEGORY,
            "error_code": code,
            "description": f"The {self._problem(entry)}.",
        }

    def work_orders(self, count: int) -> Iterator[WorkOrder]:
        for number in range(count):
            entry = self.random.choice(self.entries)
            yield WorkOrder(
                machine=f"LINE-{number % (count // ORDERS_A_MACHINE + 1)}",
                day=date(2020, 1, 1) + timedelta(self.random.randrange(2000)),
                problem=self._problem(entry),
                reference=f"WO-{self.seed}-{number}",
                error_code=self.random.choice([entry["code"], ""]),
                fix=entry["fix"],
                downtime_minutes=self.random.randrange(240),
                category=CATEGORY,
            )

    def export(self, count: int) -> str:
        text = io.StringIO()
        rows = csv.writer(text)
        rows.writerow(["work_order", "machine", "date", "error_code", "problem", "fix"])
        for it in self.work_orders(count):
            rows.writerow([it.reference, it.machine, it.day, it.error_code, it.problem, it.fix])
        return text.getvalue()

    def _entry(self, number: int) -> dict[str, str]:
        cause, fix = self.random.choice([*CAUSES.items()])
        return {
            "code": f"E-{1000 + number}",
            "thing": f"{self._one_of(PLACES)} {self._one_of(PARTS)}",
            "symptom": self._one_of(SYMPTOMS),
            "time": self._one_of(TIMES),
            "seconds": str(self.random.randrange(2, 60)),
            "cause": cause,
            "fix": fix,
        }

    def _problem(self, entry: dict[str, str]) -> str:
        return f"{entry['thing']} {entry['symptom']} {self._one_of(TIMES)}"

    def _one_of(self, choices: str) -> str:
        return self.random.choice(choices.split(",")).strip()
