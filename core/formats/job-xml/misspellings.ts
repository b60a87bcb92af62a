/** HPC Pack's exports have dozens of names that Drover ignores, so only a near miss of a known name is refused. */
import { distance } from 'fastest-levenshtein';
import { faultAt, type XmlElement } from '../xml.ts';
import { propertiesOf, sizeAttributes, type Subject } from './names.ts';

/** Shorter names are not checked, because too many valid names differ from them by one letter. */
const minCheckedLength = 6;

function namesOf(subject: Subject): string[] {
  const own = propertiesOf(subject).flatMap(({ kind, names }) => {
    if (kind.type === 'bounds') return names.flatMap((name) => [`Min${name}`, `Max${name}`]);
    if (kind.type === 'sweep')
      return ['IsParametric', 'StartValue', 'EndValue', 'IncrementValue', 'MoreValues', 'Inputs', 'InputsId'];
    return kind.type === 'size' ? ['UnitType', ...sizeAttributes] : names;
  });
  return [...own, 'RuntimeSeconds', 'Dependencies', 'GroupId', 'RequestedNodeGroup', 'FailJobOnFailure'];
}

/** Throws if an attribute or a child of the elements is one letter away from a name of the subject. */
export function checkSpelling(subject: Subject, elements: readonly XmlElement[]): void {
  const known = namesOf(subject);
  const checked = new Set<string>();
  for (const element of elements) {
    for (const name of [...element.attributes.keys(), ...element.children.map((child) => child.name)]) {
      if (name.length < minCheckedLength || checked.has(name)) continue;
      checked.add(name);
      const near = known.filter((each) => Math.abs(each.length - name.length) <= 1);
      const edits = near.map((each) => distance(each.toLowerCase(), name.toLowerCase()));
      const meant = edits.includes(0) ? undefined : near[edits.indexOf(1)];
      if (meant) throw faultAt(element, `${name} is not known. Write ${meant}, or remove it.`);
    }
  }
}
