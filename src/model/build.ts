/** `npm run bundle` puts a hash of the program here. Two copies with one version number may still differ. */
export const BUILD = "unbundledsource";
