import { useEffect, type ComponentType, type ReactNode } from 'react';
import { create } from 'zustand';
import { reload } from '../app/desktop.ts';
import { Failure, Loading } from './states.tsx';

/** A component whose code runs when it is first shown. React's own `lazy` holds each one back for 300 ms. */
export function deferred<Props extends object>(
  load: () => Promise<{ default: ComponentType<Props> }>,
): ComponentType<Props> {
  const useCode = create<{ Loaded?: ComponentType<Props>; error?: unknown }>(() => ({}));
  const fetchCode = (): void =>
    void load().then(
      ({ default: Loaded }) => useCode.setState({ Loaded }),
      (error: unknown) => useCode.setState({ error }),
    );
  return function Deferred(props: Props): ReactNode {
    const { Loaded, error } = useCode();
    useEffect(() => fetchCode(), []);
    if (Loaded) return <Loaded {...props} />;
    return error ? <Failure error={error} retry={reload} /> : <Loading />;
  };
}
