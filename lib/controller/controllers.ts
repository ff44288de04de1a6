import { configController } from './config';
import { dashboardsController } from './dashboards';
import { kubeletController } from './kubelet';
import type { Controllers } from './runtime/supervisor';

export const CONTROLLERS: Controllers = {
  config: configController,
  dashboards: dashboardsController,
  kubelet: kubeletController,
};
