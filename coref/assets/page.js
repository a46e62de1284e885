// Following a chain by pointer or keyboard. Listeners sit on the document, so one copy of this
// script serves every part, including those that a notebook adds later.
(() => {
  "use strict";
  if (window.corefViews) return;
  const views = (window.corefViews = new WeakMap());

  class View {
    constructor(root) {
      this.root = root;
      this.status = root.querySelector("[role=status]");
      this.hint = this.status?.textContent;
      this.buttons = new Map(); // a chain is an entity's number, "wrong" or "missed"
      this.pieces = new Map(); // chain -> its elements; a crossing mention has several
      for (const button of root.querySelectorAll("button[data-e], button[data-fault]")) {
        this.buttons.set(chainOf(button), button);
        this.pieces.set(chainOf(button), []);
      }
      this.all = [...root.querySelectorAll(".m")];
      for (const piece of this.all) {
        this.pieces.get(piece.dataset.e).push(piece);
        if (faultOf(piece)) this.pieces.get(faultOf(piece)).push(piece);
      }
      this.followed = this.lit = this.current = null;
    }

    mentions(chain) {
      const pieces = chain ? this.pieces.get(chain) : this.all;
      return pieces.filter((piece) => !piece.classList.contains("more"));
    }

    firstPiece(piece) {
      return this.mentions(piece.dataset.e).find((m) => m.dataset.at === piece.dataset.at);
    }

    light(chain) {
      if (chain === this.lit) return;
      for (const [which, on] of [[this.lit, false], [chain, true]]) {
        if (!which) continue;
        for (const piece of this.pieces.get(which)) piece.classList.toggle("lit", on);
        this.buttons.get(which).classList.toggle("lit", on);
      }
      this.lit = chain;
    }

    follow(chain) {
      this.buttons.get(this.followed)?.setAttribute("aria-pressed", "false");
      this.buttons.get(chain)?.setAttribute("aria-pressed", "true");
      this.followed = chain;
      this.root.classList.toggle("following", chain !== null);
      this.show(null);
    }

    // Light and describe what is pointed at or, failing that, what is being followed.
    show(target) {
      const mention = target ? target.matches(".m") && this.firstPiece(target) : this.current;
      this.light(target ? chainOf(target) : (this.followed ?? (mention && chainOf(mention))));
      if (!this.status) return;
      const chain = mention ? chainOf(mention) : this.lit;
      this.status.textContent = chain ? this.describe(chain, mention) : this.hint;
    }

    describe(chain, mention) {
      const mentions = this.mentions(chain);
      const name = this.buttons.get(chain).querySelector("bdi")?.textContent ?? `${chain} links`;
      const title = name.length > 24 ? `${name.slice(0, 23)}…` : name;
      if (!mention) return `${title}: ${mentions.length} in all`;
      const facts = [];
      if (faultOf(mention)) facts.push(`${faultOf(mention)} link`);
      if (mention.dataset.p) facts.push(`probability ${mention.dataset.p}`);
      else if (!mention.classList.contains("gold")) facts.push("gives the name");
      const place = `${mentions.indexOf(mention) + 1} of ${mentions.length}`;
      return `${title}: ${place}\n${facts.join(", ")}\ncharacters ${mention.dataset.at}`;
    }

    visit(mention) {
      this.current?.classList.remove("current");
      this.current = mention ?? null;
      mention?.classList.add("current");
      this.show(null);
    }

    // Along the followed chain or, if there is none, along all mentions.
    step(by) {
      const mentions = this.mentions(this.followed);
      if (!mentions.length) return;
      const at = mentions.indexOf(this.current);
      this.visit(mentions.at(at < 0 ? Math.min(by, 0) : (at + by) % mentions.length));
      reveal(this.current);
    }

    // A click or Enter on a mention or a button; a second one lets go.
    choose(target) {
      const chain = chainOf(target);
      const mention = target.matches(".m") ? this.firstPiece(target) : null;
      const again = chain === this.followed && (!mention || mention === this.current);
      this.visit(mention);
      this.follow(again ? null : chain);
      if (again) return;
      if (!mention) this.step(1);
      if (target.dataset.e) this.rove(this.buttons.get(chain));
    }

    // The entity list is one tab stop, however long it is.
    rove(button) {
      const list = button.closest("ul");
      list.querySelector("[tabindex='0']").tabIndex = -1;
      button.tabIndex = 0;
      const [row, box] = [button.getBoundingClientRect(), list.getBoundingClientRect()];
      list.scrollTop += Math.min(0, row.top - box.top) + Math.max(0, row.bottom - box.bottom);
    }

    press(key, target) {
      const row = target.closest("li");
      const next = row && {
        ArrowDown: row.nextElementSibling ?? row,
        ArrowUp: row.previousElementSibling ?? row,
        Home: row.parentElement.firstElementChild,
        End: row.parentElement.lastElementChild,
      }[key];
      if (next) {
        const button = next.firstElementChild;
        button.focus({ preventScroll: true });
        this.rove(button);
        this.show(button);
      } else if (key === "ArrowRight" || key === "ArrowLeft") {
        if (row && chainOf(target) !== this.followed) this.choose(target);
        else this.step(key === "ArrowRight" ? 1 : -1);
      } else if (key === "Enter" && target.matches(".text") && this.current) {
        this.choose(this.current);
      } else if (key === "Escape" && (this.followed || this.current)) {
        this.visit(null);
        this.follow(null);
      } else {
        return false;
      }
      return true;
    }
  }

  const chainOf = (element) => element.dataset.e ?? element.dataset.fault;
  const faultOf = (piece) => ["wrong", "missed"].find((fault) => piece.classList.contains(fault));

  // Blocks out of view have guessed heights, so a long jump may need correcting once they are drawn.
  let revealing = null;
  function reveal(mention, tries = 3) {
    cancelAnimationFrame(revealing);
    const { top, bottom } = mention.getBoundingClientRect();
    const panel = mention.closest(".coref").querySelector("aside").getBoundingClientRect();
    const covered = panel.width > innerWidth / 2 ? panel.bottom : 0;
    if (top < Math.max(0, covered) || bottom > innerHeight) {
      mention.scrollIntoView({ block: "center" });
    }
    if (tries) revealing = requestAnimationFrame(() => reveal(mention, tries - 1));
  }

  function on(type, handle) {
    const listener = (event) => {
      const root = event.target.closest?.("section.coref");
      if (!root) return;
      if (!views.has(root)) views.set(root, new View(root));
      handle(views.get(root), event.target.closest("[data-e], [data-fault]"), event);
    };
    document.addEventListener(type, listener, true);
  }

  // Scrolling slides mentions under a resting pointer; only a moving one points at them.
  let pointedAt = null;
  on("mousemove", (view, target) => {
    if (target !== pointedAt) view.show((pointedAt = target));
  });
  on("mouseout", (view, target, event) => {
    if (!view.root.contains(event.relatedTarget)) view.show((pointedAt = null));
  });
  on("click", (view, target, event) => {
    const stepper = event.target.closest("[data-step]");
    if (stepper) view.step(Number(stepper.dataset.step));
    else if (target) view.choose(target);
  });
  on("keydown", (view, target, event) => {
    if (event.altKey || event.ctrlKey || event.metaKey || event.shiftKey) return;
    if (view.press(event.key, event.target)) {
      event.preventDefault();
      event.stopPropagation();
    }
  });
})();
