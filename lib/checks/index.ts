export { check } from './check';
export { Fragments } from './fragments';
export type { CheckedObject, CheckInput, Finding, KnownScraper } from './input';
export { unlisted } from './loose';
export { SUPPRESS_ANNOTATION, suppressionLines } from './suppression';
