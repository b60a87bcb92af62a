import { areas, type AreaName } from '../app/areas.ts';
import { useConsole } from '../app/console-context.ts';
import type { View } from '../app/feature.ts';
import { goTo, useNavigation, type Place } from '../app/navigation.ts';

const homeView = 'jobs';
const lastPlaces = new Map<AreaName, Place>();

export function useCurrentView(): { view: View; place: Place } {
  const { views } = useConsole();
  const place = useNavigation((navigation) => navigation.place);
  const view = views.find(({ id }) => id === place.view);
  return view ? { view, place } : { view: views.find(({ id }) => id === homeView)!, place: { view: homeView } };
}

export function areasWith(views: View[]): (typeof areas)[number][] {
  return areas.filter(({ name }) => views.some((view) => view.area === name));
}

/** Returns to where the user last was in the area. */
export function goToArea(views: View[], area: AreaName): void {
  const { place } = useNavigation.getState();
  const leaving = views.find(({ id }) => id === place.view);
  if (leaving) lastPlaces.set(leaving.area, place);
  goTo(lastPlaces.get(area) ?? { view: views.find((view) => view.area === area)!.id });
}
