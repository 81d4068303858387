"""An invented plant of any size. The same seed gives the same plant."""

import csv
import io
from collections.abc import Iterator
from datetime import date, timedelta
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

    def manual(self) -> str:
        sections = [ENTRY.format(Thing=it["thing"].capitalize(), **it) for it in self.entries]
        return "\n".join([f"# Line manual {self.seed}\n", *sections])

    def fault(self) -> dict[str, str]:
        """Every other one, on average, has a code."""
        entry = self.random.choice(self.entries)
        return {
            "machine_id": "LINE-0",
            "system_category": CATEGORY,
            "error_code": self.random.choice([entry["code"], ""]),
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
