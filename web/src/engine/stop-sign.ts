// Lets Stop reach a worker that is inside one long step, such as SAT solving, and so hears no message.
//
// Shared memory would need special server headers. But the address of a blob is shared too: the page
// revokes it, and the worker finds that it can no longer be read. Reading it does not use the network.

/** For the page. */
export function newStopSign(): { address: string; raise: () => void } {
  const address = URL.createObjectURL(new Blob());
  return { address, raise: () => URL.revokeObjectURL(address) };
}

/** For the worker: a test of whether the sign has been raised. */
export function watchStopSign(address: string): () => boolean {
  // A server's security policy may forbid reading it at all, which must not pass for Stop.
  let wasReadable = false;
  return () => {
    try {
      const request = new XMLHttpRequest();
      request.open("GET", address, false);
      request.send();
      wasReadable = true;
      return false;
    } catch {
      return wasReadable;
    }
  };
}
