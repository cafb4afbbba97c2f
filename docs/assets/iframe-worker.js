// The search runs in a worker, and a page that is opened from disk may not start one. It may load the worker's script
// into a hidden frame, so that stands in for it.
if (location.protocol === "file:") {
  window.Worker = class {
    constructor(address) {
      this.frame = document.createElement("iframe");
      this.frame.hidden = true;
      this.frame.srcdoc = `<script src="${new URL(address, location.href)}"></script>`;
      this.inside = new Promise((resolve) => {
        this.frame.onload = () => {
          const inside = this.frame.contentWindow;
          inside.postMessage = (data) => this.onmessage?.({ data });
          resolve(inside);
        };
      });
      document.body.append(this.frame);
    }

    postMessage(data) {
      this.inside.then((inside) => inside.onmessage({ data: inside.structuredClone(data) }));
    }

    terminate() {
      this.frame.remove();
    }
  };
}
