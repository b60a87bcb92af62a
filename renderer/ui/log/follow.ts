import { useLayoutEffect, useRef, type RefObject, type UIEvent } from 'react';

interface Following {
  ref: RefObject<HTMLDivElement | null>;
  onScroll: (event: UIEvent<HTMLElement>) => void;
}

/** Props for a scrolling element that stays at its end while `following`. Scrolling up calls `onLeave`. */
export function useFollow(following: boolean, onLeave: () => void): Following {
  const ref = useRef<HTMLDivElement>(null);
  const lastTop = useRef(0);

  useLayoutEffect(() => {
    if (!following || !ref.current) return;
    ref.current.scrollTop = ref.current.scrollHeight;
    lastTop.current = ref.current.scrollTop;
  });

  return {
    ref,
    onScroll({ currentTarget: { scrollTop, scrollHeight, clientHeight } }) {
      if (following && scrollTop < lastTop.current && scrollHeight - scrollTop - clientHeight > 4) onLeave();
      lastTop.current = scrollTop;
    },
  };
}
