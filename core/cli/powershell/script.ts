/** Writes the PowerShell that the module runs as it is imported. It must be valid in Windows PowerShell 5.1. */
import type { Cmdlet, EnumType, ObjectType } from './cmdlet.ts';
import { parameter, type Parameter, type Parameters } from './parameters.ts';

function quoted(text: string): string {
  return `'${text.replaceAll(/['‘’]/g, '$&$&')}'`;
}

function list(texts: readonly string[]): string {
  return texts.map(quoted).join(', ');
}

function parameterText(name: string, declared: Parameter): string {
  const { type, help, aliases = [], position, mandatory, sets = [undefined], pipeline, values } = declared;
  const facts = [
    mandatory && 'Mandatory',
    position !== undefined && `Position = ${position}`,
    (pipeline === 'value' || pipeline === 'both') && 'ValueFromPipeline',
    (pipeline === 'name' || pipeline === 'both') && 'ValueFromPipelineByPropertyName',
    help && `HelpMessage = ${quoted(help)}`,
  ];
  return [
    ...sets.map((set) => `[Parameter(${[set && `ParameterSetName = '${set}'`, ...facts].filter(Boolean).join(', ')})]`),
    aliases.length > 0 ? `[Alias(${list(aliases)})]` : '',
    values ? `[ValidateSet(${list(values)})]` : '',
    `[${type}] $${name}`,
  ].join(' ');
}

const commonParameters: Parameters = {
  Scheduler: parameter('string[]', { aliases: ['ClusterConnectionString'], help: 'The head node.' }),
};

/** PowerShell warns at import of a function whose verb it does not approve, but not of an alias. */
function definition(name: string, body: string): string {
  if (!/^(Assign|Replicate|Shutdown|Validate)-/.test(name)) return `function ${name} { ${body} }`;
  const plain = name.replace('-', '');
  return `function ${plain} { ${body} }; Set-Alias ${name} ${plain} -WhatIf:$false -Confirm:$false`;
}

function functionText(name: string, { summary, parameters, refuses = {}, confirm, gathers }: Cmdlet): string {
  const [defaultSet] = Object.values(parameters).flatMap(({ sets = [] }) => sets);
  const binding = [
    'PositionalBinding = $false',
    defaultSet && `DefaultParameterSetName = '${defaultSet}'`,
    confirm && `SupportsShouldProcess, ConfirmImpact = '${confirm}'`,
  ];
  const declared = Object.entries({ ...parameters, ...commonParameters }).map((entry) => parameterText(...entry));
  // As a switch, a refused parameter binds alone. Any value after it is left over, and is taken by -Refused.
  const refused = Object.keys(refuses)
    .filter((each) => !(each in parameters))
    .map((each) => `[Parameter(DontShow)] [switch] $${each}`);
  if (refused.length > 0) refused.push('[Parameter(DontShow, ValueFromRemainingArguments)] $Refused');
  const invoke = `Invoke-DroverCmdlet $PSCmdlet '${name}' $PSBoundParameters`;
  const body = gathers
    ? `begin { $gathered = New-Object System.Collections.ArrayList }
       process { if ($${gathers}) { $gathered.AddRange($${gathers}) } }
       end {
         if ($gathered.Count) { $PSBoundParameters['${gathers}'] = $gathered } elseif ($MyInvocation.ExpectingInput) { return }
         ${invoke}
       }`
    : `process { ${invoke} }`;
  return definition(
    name,
    `
    <# .SYNOPSIS\n${summary} #>
    [CmdletBinding(${binding.filter(Boolean).join(', ')})]
    param(${[...declared, ...refused].join(',\n')})
    ${body}`,
  );
}

function hashTable(entries: [string, string | number][]): string {
  return `([ordered] @{ ${entries.map(([key, value]) => `${key} = ${value}`).join('; ')} })`;
}

function enumText({ name, values, isFlags = false }: EnumType): string {
  return `Register-DroverEnum ${name} ${hashTable(Object.entries(values))} $${isFlags}`;
}

function typeText({ name, table, enums = {}, methods = {}, deferred = {}, readOnly = [] }: ObjectType): string {
  const columns = hashTable(Object.entries(table));
  const sources = hashTable(
    Object.entries(deferred).flatMap(([method, names]) =>
      names.map((each): [string, string] => [each, quoted(method)]),
    ),
  );
  const enumTypes = hashTable(Object.entries(enums).map(([property, type]) => [property, enumText(type)]));
  const offered = Object.keys(methods).filter((method) => method === 'Refresh' || !(method in deferred));
  return `Register-DroverType ${name} ${columns} @(${list(offered)}) ${sources} ${enumTypes} @(${list(readOnly)})`;
}

/** Without a param block, the function takes any parameters, so that its refusal is the only error. */
function refusalText(name: string, advice: string): string {
  return definition(name, `throw [System.NotSupportedException] ${quoted(`${name} is not supported. ${advice}`)}`);
}

export function moduleScript(
  cmdlets: Record<string, Cmdlet>,
  absent: Record<string, string>,
  types: ObjectType[],
): string {
  return [
    ...Object.entries(cmdlets).map((entry) => functionText(...entry)),
    ...Object.entries(absent).map((entry) => refusalText(...entry)),
    ...types.map(typeText),
    ...types.flatMap(({ comparedWith = [] }) => comparedWith.map((type) => `$null = ${enumText(type)}`)),
  ].join('\n');
}
