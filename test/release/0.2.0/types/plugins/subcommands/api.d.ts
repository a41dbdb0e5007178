import type { Undo } from '../../host/api.ts';
import type { View } from '../../lib/view.ts';
declare module '../../host/api.ts' {
    interface Services {
    }
}
export {}
