/**
 * Runs inside the panel's page, before its script, and answers it as a window would. It adds `streamReply`, which
 * gives the most elements that the page had during the reply.
 */
export function actAsWindow({ session, items }) {
  const post = (event) => window.postMessage(event, '*');
  const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
  const changes = [];
  let wake;

  const answers = {
    'panel/ready'() {
      const facts = { sessionId: session.id, session, link: 'connected', trusted: true, maskSecrets: true };
      post({ type: 'facts', facts });
    },
    async 'conversation/watch'({ cursor }) {
      if (!cursor) return { cursor: '0', changes: [], snapshot: { items, turns: items.length / 4, older: null } };
      if (Number(cursor) === changes.length) await new Promise((resolve) => (wake = resolve));
      return { cursor: `${changes.length}`, changes: changes.slice(Number(cursor)) };
    },
  };
  window.acquireVsCodeApi = () => ({
    getState() {},
    setState() {},
    // Any other call stays open, as if the supervisor were slow.
    async postMessage({ call, method, params }) {
      if (method in answers) post({ type: 'result', call, result: await answers[method](params) });
    },
  });

  window.streamReply = async ({ deltas, perSecond }) => {
    const add = (change) => {
      changes.push(change);
      wake?.();
    };
    const item = { id: 'reply', at: Date.now(), kind: 'assistant' };
    const elements = document.getElementsByTagName('*');
    const started = performance.now();
    let most = 0;
    add({ op: 'put', item: { ...item, text: '', streaming: true } });
    for (const [index, text] of deltas.entries()) {
      const early = started + (1000 * index) / perSecond - performance.now();
      if (early > 0) await pause(early);
      add({ op: 'append', id: item.id, text });
      most = Math.max(most, elements.length);
    }
    add({ op: 'put', item: { ...item, text: deltas.join('') } });
    // The page shows the finished reply within this time.
    await pause(200);
    return Math.max(most, elements.length);
  };
}
