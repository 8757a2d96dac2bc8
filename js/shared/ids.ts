import { useMemo } from "preact/hooks";

/** Return an id that is unique in the page. Preact's `useId` restarts in every render root. */
export const useUniqueId = () => useMemo(() => `fw-${Math.random().toString(36).slice(2)}`, []);
