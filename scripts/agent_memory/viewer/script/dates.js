// Days are YYYY-MM-DD, already local. Reckoning in UTC keeps the browser's zone out of it.

const DAY = 864e5;
const shift = (day, days) => new Date(Date.parse(day) + days * DAY).toISOString().slice(0, 10);
const mondayOf = (day) => shift(day, -((new Date(day).getUTCDay() + 6) % 7));

function weekOf(day) {
  const thursday = shift(mondayOf(day), 3);
  const year = thursday.slice(0, 4);
  const week = Math.floor((Date.parse(thursday) - Date.parse(`${year}-01-01`)) / DAY / 7) + 1;
  return `${year}-W${String(week).padStart(2, "0")}`;
}

function dateFormat(options) {
  const format = new Intl.DateTimeFormat("en-GB", { timeZone: "UTC", ...options });
  return (day) => format.format(new Date(day));
}
const longDate = dateFormat({ weekday: "long", day: "numeric", month: "long" });
const shortDate = dateFormat({ day: "numeric", month: "short", year: "numeric" });
const dayAndMonth = dateFormat({ day: "numeric", month: "short" });
const monthName = dateFormat({ month: "short" });
const dateAndTime = (moment) => `${shortDate(moment.slice(0, 10))}, ${moment.slice(11)}`;
