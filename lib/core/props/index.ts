export { checkProps } from './check';
