export { Exposure } from './exposure';
export type {
  ExposureOptions,
  HttpRouteExposureOptions,
  IngressExposureOptions,
  OpenShiftRouteExposureOptions,
} from './options';
