/** How a browser reads the WebAssembly: whole, so that the server's media type does not matter. */

export async function bytesAt(url: URL): Promise<BufferSource> {
  const response = await fetch(url);
  if (!response.ok) throw new Error(`${url.href} could not be fetched: status ${response.status}`);
  return response.arrayBuffer();
}
