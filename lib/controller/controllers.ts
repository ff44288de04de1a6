import { kubeletController } from './kubelet';
import type { Controllers } from './runtime/supervisor';

export const CONTROLLERS: Controllers = {
  kubelet: kubeletController,
};
