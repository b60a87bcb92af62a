import { useQuery } from '@tanstack/react-query';
import { useConsole } from '../app/console-context.ts';
import type { SearchHit } from '../app/feature.ts';
import { goTo } from '../app/navigation.ts';
import { useSettled } from '../ui/hooks.ts';
import { useCommandOffers, useSelectionOffers } from './use-offers.ts';

/** `settled` is false until the head has answered for this text. */
export function useHits(text: string): { hits: SearchHit[]; settled: boolean } {
  const { features, views } = useConsole();
  const commands = useCommandOffers()(({ id }) => id !== 'go.search');
  const groups = [...useSelectionOffers(), { title: 'Action', offers: commands }];
  const sought = useSettled(text, 100);
  const found = useQuery({
    queryKey: ['search', sought],
    queryFn: async () =>
      (await Promise.all(features.map(async ({ search }) => (sought && search ? search(sought) : [])))).flat(),
    gcTime: 0,
  });

  const known: SearchHit[] = [
    ...groups.flatMap(({ title, offers }) =>
      offers
        .filter(({ enabled }) => enabled)
        .map(({ label, icon, choose }) => ({ label, icon, note: title, open: choose })),
    ),
    ...views.map(({ id, title, area, icon }) => ({ label: title, icon, note: area, open: () => goTo({ view: id }) })),
  ];
  const words = text.toLowerCase().split(/\s+/);
  return {
    hits: [
      ...known.filter(({ label }) => words.every((word) => label.toLowerCase().includes(word))),
      ...((sought === text && found.data) || []),
    ],
    settled: sought === text && !found.isFetching,
  };
}
