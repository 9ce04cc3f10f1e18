// The extension's page. VS Code shows a picture there only from an https address, and none from the extension's folder.
const PICTURE = /^(!\[.*\])\(media\/(.+)\)\n\n/gm;

/** `address` is where the folder media/ is published. Without one, the pictures are left to the walkthrough. */
export function page(readme, address) {
  return readme.replace(PICTURE, (_, caption, file) => (address ? `${caption}(${address}/${file})\n\n` : ""));
}
