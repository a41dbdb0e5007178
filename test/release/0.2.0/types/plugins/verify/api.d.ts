declare module '../sessions/api.ts' {
    interface SessionSettings {
    }
}
export {};
export {}
