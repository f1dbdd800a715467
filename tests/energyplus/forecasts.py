"""Forecasts of a case's weather, as Open-Meteo would send them."""

import csv
import json
import math
import random
from calendar import timegm

from cases import Run

HOURS_AHEAD = 48
# Each error is a slow random series over the hours that are forecast, so that a front which is
# missed stays missed. Its standard deviation is the first figure, and grows by the second in a day.
KELVIN_ERROR = (1.0, 1.5)
SUN_ERROR = (0.25, 0.25)  # as shares of the true sun
CORRELATION = 0.9  # from one hour to the next
WRONG_DAYS = 9  # A wrong forecast is the weather of this many days later.


class Forecaster:
    def __init__(self, run: Run) -> None:
        with run.case.weather_file.open(encoding="latin-1") as file:
            rows = list(csv.reader(file))[8:]
        self.run = run
        self.celsius, self.sun = ([float(row[column]) for row in rows] for column in (6, 13))
        self.random = random.Random(run.seed)
        self.errors = [self.series(run.case.days * 24 + HOURS_AHEAD) for _ in range(4)]

    def series(self, length: int) -> list[float]:
        values, fresh = [self.random.gauss(0, 1)], math.sqrt(1 - CORRELATION**2)
        for _ in range(length):
            values.append(CORRELATION * values[-1] + self.random.gauss(0, fresh))
        return values

    def weather(self, hour: int, lead: int) -> tuple[float, float]:
        """The temperature at this hour of the run, and the mean sun of the hour before."""
        day = self.run.case.start.timetuple().tm_yday - 1
        day += WRONG_DAYS if self.run.forecast == "wrong" else 0
        row = (day * 24 + hour - 1) % len(self.celsius)
        near, far, sun_near, sun_far = (series[max(hour, 0)] for series in self.errors)
        days = max(lead, 0) / 24
        kelvin = KELVIN_ERROR[0] * near + KELVIN_ERROR[1] * days * far
        share = 1 + SUN_ERROR[0] * sun_near + SUN_ERROR[1] * days * sun_far
        return round(self.celsius[row] + kelvin, 1), round(min(1200, self.sun[row] * max(0, share)))

    def payload(self, now: int) -> str:
        hours = range(now - 2, now + HOURS_AHEAD)
        celsius, sun = zip(*(self.weather(hour, hour - now) for hour in hours), strict=True)
        start = timegm(self.run.case.start.timetuple())
        hourly = {
            "time": [start + 3600 * hour for hour in hours],
            "temperature_2m": celsius,
            "shortwave_radiation": sun,
        }
        return json.dumps({"utc_offset_seconds": 0, "hourly": hourly})
