// The calendar of days with something remembered.

let perDay = new Map();
let calendarDay = today; // The one day that Tab stops at.
let calendarEnd = today;

const isPhone = () => innerWidth <= 640;
const cellWidth = () => (isPhone() ? 27 : 15); // A finger needs more room than a pointer.
const weeksThatFit = () => Math.max(4, Math.min(53, Math.floor($("browser").clientWidth / cellWidth())));
const calendarStart = () => shift(mondayOf(calendarEnd), 7 - 7 * weeksThatFit());
const lastDay = cards[0]?.day > today ? cards[0].day : today;

function drawCalendar() {
  const hadFocus = $("calendar").contains(document.activeElement);
  const start = calendarStart();
  const sunday = shift(mondayOf(calendarEnd), 6);
  const end = sunday < lastDay ? sunday : lastDay;
  if (calendarDay < start || calendarDay > end) calendarDay = end;
  const most = Math.max(4, ...perDay.values());
  const cells = [];
  for (let day = start, n = 0; day <= end; day = shift(day, 1), n++) {
    if (n % 7 === 0) cells.push(html("span", {}, day.slice(8) <= "07" && shift(day, 7) <= end && monthName(day)));
    const count = perDay.get(day) ?? 0;
    const title = `${shortDate(day)}: ${counted(count, "item")}`;
    const state = { "aria-pressed": day === filter.day, tabindex: day === calendarDay ? 0 : -1 };
    const ofMonth = String(Number(day.slice(8)));
    const cell = html("button", { type: "button", value: day, title, "aria-label": title, ...state }, ofMonth);
    const level = Math.ceil((4 * count) / most);
    cell.style.setProperty("--level", level);
    cell.classList.toggle("busy", level > 2);
    cells.push(cell);
  }
  $("calendar").replaceChildren(...cells);
  $("range").textContent = `${shortDate(start)} to ${shortDate(end)}`;
  $("earlier").disabled = start <= cards.at(-1).day;
  $("later").disabled = end === lastDay;
  if (hadFocus) $("calendar").querySelector('[tabindex="0"]').focus();
}

function turnCalendar(pages) {
  const end = shift(calendarEnd, pages * 7 * weeksThatFit());
  calendarEnd = end < lastDay ? end : lastDay;
  drawCalendar();
}

function moveInCalendar(event) {
  const stride = { ArrowUp: -1, ArrowDown: 1, ArrowLeft: -7, ArrowRight: 7 }[event.key];
  if (!stride || event.altKey) return;
  event.preventDefault();
  const day = shift(event.target.value, stride);
  if (day > lastDay) return;
  calendarDay = day;
  const cell = $("calendar").querySelector(`[value="${day}"]`);
  if (cell) cell.focus();
  else turnCalendar(Math.sign(stride));
}

function pickDay(day) {
  calendarDay = day;
  toggle("day", day);
  if (filter.day) ($("timeline").querySelector(".row") ?? $("no-match")).scrollIntoView({ block: "nearest" });
}

function startCalendar() {
  if (cards[0].day < calendarStart()) calendarEnd = cards[0].day; // It would open on nothing.
  fill($("calendar"), {
    keydown: moveInCalendar,
    focusin: ({ target }) => makeTabStop($("calendar"), target),
    click: ({ target }) => target.value && pickDay(target.value),
  });
  $("earlier").onclick = () => turnCalendar(-1);
  $("later").onclick = () => turnCalendar(1);
  new ResizeObserver(() => requestAnimationFrame(drawCalendar)).observe($("top"));
}
