"use strict";

const STEPS_A_SECOND = 12;
const CLOSEST = 6; // Cells across the view.

class Viewer {
  constructor(form) {
    this.form = form;
    this.inputs = form.elements;
    Object.assign(this, JSON.parse(form.querySelector("script").textContent));
    this.plan = form.querySelector(".plan");
    const picture = this.plan.querySelector(":scope > svg > svg");
    picture.setAttribute("width", this.size[0]);
    picture.setAttribute("height", this.size[1]);
    this.view = { x: 0, y: 0, zoom: 1 };
    this.timer = this.grip = null;
    this.placeAt = new Map(this.places?.squares.map((square, place) => [square, place]));

    form.addEventListener("change", () => this.showLayers());
    this.inputs.closer.onclick = () => this.zoom(2);
    this.inputs.further.onclick = () => this.zoom(1 / 2);
    this.plan.ondblclick = (event) => this.zoom(2, this.pointOf(event));
    this.plan.onpointerdown = (event) => {
      this.grip = this.pointOf(event);
      this.plan.setPointerCapture(event.pointerId);
    };
    this.plan.onpointerup = this.plan.onpointercancel = () => (this.grip = null);
    this.plan.onpointermove = (event) => this.onPointer(this.pointOf(event));
    if (this.replay) {
      const { leg, step, play } = this.inputs;
      this.replay.titles.forEach((title) => leg.add(new Option(title)));
      leg.onchange = () => this.showStep(this.replay.legs[leg.selectedIndex] + 1);
      step.oninput = () => this.showStep(step.valueAsNumber);
      play.onclick = () => this.play(!this.timer);
    }
  }

  get switches() {
    return [...this.form.querySelectorAll("[type=radio], [type=checkbox]")];
  }

  showLayers() {
    for (const input of this.switches) {
      const layer = input.type === "radio" ? input.value : input.name;
      for (const part of this.form.querySelectorAll(`.${layer}`)) {
        part.style.display = input.checked ? "" : "none";
      }
    }
  }

  pointOf(event) {
    const point = new DOMPoint(event.clientX, event.clientY);
    return point.matrixTransform(this.plan.getScreenCTM().inverse());
  }

  zoom(factor, about) {
    const { x, y, zoom } = this.view;
    const [width, height] = this.size;
    about ??= { x: x + width / zoom / 2, y: y + height / zoom / 2 };
    const next = Math.max(1, Math.min(zoom * factor, Math.max(width, height) / CLOSEST));
    const kept = zoom / next;
    this.look(about.x - (about.x - x) * kept, about.y - (about.y - y) * kept, next);
  }

  look(x, y, zoom) {
    const [width, height] = this.size;
    const within = (at, side) => Math.max(0, Math.min(at, side - side / zoom));
    this.view = { x: within(x, width), y: within(y, height), zoom };
    const box = [this.view.x, this.view.y, width / zoom, height / zoom];
    this.plan.setAttribute("viewBox", box.join(" "));
    this.plan.style.setProperty("--badge", zoom ** -0.6); // Badges grow less than the floor.
    this.plan.style.touchAction = zoom > 1 ? "none" : "";
  }

  onPointer(point) {
    if (this.grip) {
      const { x, y, zoom } = this.view;
      this.look(x + this.grip.x - point.x, y + this.grip.y - point.y, zoom);
      return;
    }
    const square = Math.floor(point.y) * this.size[0] + Math.floor(point.x);
    const place = point.x >= 0 && point.x < this.size[0] ? this.placeAt.get(square) : undefined;
    if (place === undefined) return;
    const { names, values, best, actions, visits } = this.places;
    const parts = [names[place]];
    if (values?.[place] != null) parts.push(`value ${values[place]}`);
    if (best?.[place] >= 0) parts.push(`best ${actions[best[place]]}`);
    if (visits) parts.push(`visits ${visits[place]}`);
    this.inputs.place.value = parts.join(" · ");
  }

  // The robot after that many steps.
  showStep(done) {
    const { from, to, legs, titles, actions, action, reward, causes } = this.replay;
    const last = done - 1;
    const leg = Math.max(0, legs.findLastIndex((first) => first <= last));
    const points = [[from[0][legs[leg]], from[1][legs[leg]]]];
    let earned = 0;
    for (let step = legs[leg]; step <= last; step++) {
      points.push([to[0][step], to[1][step]]);
      earned += reward[step];
    }
    const [trail, robot] = this.plan.querySelectorAll(".trail, .robot");
    trail.setAttribute("points", points.join(" "));
    trail.setAttribute("stroke-width", this.radius / 2);
    const [cx, cy] = points.at(-1);
    const circle = { cx, cy, r: done ? this.radius : 0, "stroke-width": this.radius / 6 };
    Object.entries(circle).forEach(([name, value]) => robot.setAttribute(name, value));
    this.plan.classList.toggle("homing", action[last] >= actions.length - 4);
    this.inputs.step.value = done;
    this.inputs.leg.selectedIndex = leg;
    const paid = `paid ${reward[last]}, and ${+earned.toFixed(2)} so far`;
    const what = last in causes ? `was aborted: ${causes[last]}` : paid;
    this.inputs.move.value = done
      ? `${titles[leg]}, move ${points.length - 1}: ${actions[action[last]]} ${what}`
      : "Press Play, or drag the slider.";
  }

  play(on) {
    const { step, play } = this.inputs;
    clearInterval(this.timer);
    play.textContent = on ? "Pause" : "Play";
    if (on && step.value === step.max) this.showStep(0);
    const advance = () => {
      if (step.value === step.max) this.play(false);
      else this.showStep(step.valueAsNumber + 1);
    };
    this.timer = on ? setInterval(advance, 1000 / STEPS_A_SECOND) : null;
  }

  // What a reload must keep. A slider at its end stays at the end as the run grows.
  get state() {
    const { step } = this.inputs;
    return {
      view: this.view,
      switches: Object.fromEntries(this.switches.map((s) => [s.name + s.value, s.checked])),
      step: !step || step.value === step.max ? -1 : step.valueAsNumber,
    };
  }

  restore({ view = this.view, switches = {}, step = 0 }) {
    this.switches.forEach((s) => (s.checked = switches[s.name + s.value] ?? s.checked));
    this.showLayers();
    this.look(view.x, view.y, view.zoom);
    const steps = this.replay?.action.length;
    if (steps) this.showStep(step < 0 ? steps : Math.min(step, steps));
  }
}

// Hands the views from one load to the next. A browser may refuse a local file any storage.
function exchange(states) {
  try {
    const earlier = JSON.parse(sessionStorage.getItem(location.pathname));
    sessionStorage.setItem(location.pathname, JSON.stringify(states));
    return earlier;
  } catch {
    return null;
  }
}

const viewers = [...document.querySelectorAll(".viewer")].map((form) => new Viewer(form));
const seconds = Number(document.body.dataset.reload);
const states = exchange(null);
viewers.forEach((viewer, i) => viewer.restore(states?.[i] ?? { step: seconds ? -1 : 0 }));

if (seconds) {
  let isPressed = false;
  addEventListener("pointerdown", () => (isPressed = true));
  addEventListener("pointerup", () => (isPressed = false));
  addEventListener("change", () => (isPressed = false));
  addEventListener("pagehide", () => exchange(viewers.map((viewer) => viewer.state)));
  setInterval(() => {
    if (!isPressed && !viewers.some((viewer) => viewer.timer)) location.reload();
  }, 1000 * seconds);
}
