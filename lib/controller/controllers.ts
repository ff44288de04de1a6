import { dashboardsController } from './dashboards';
import { kubeletController } from './kubelet';
import type { Controllers } from './runtime/supervisor';

export const CONTROLLERS: Controllers = {
  dashboards: dashboardsController,
  kubelet: kubeletController,
};
