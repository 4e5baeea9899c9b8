/** Made by tools/plugins.ts: the address of the compressed engine. */
declare module "virtual:engine" {
  const address: string;
  export default address;
}
