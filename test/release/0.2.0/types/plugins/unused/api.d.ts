
declare module '../../host/api.ts' {
    interface Services {
    }
}
export {}
