import assert from 'node:assert/strict';
import * as fc from 'fast-check';
import { readJobXml } from '../../../core/formats/job-xml/read.ts';
import { writeJobXml } from '../../../core/formats/job-xml/write.ts';
import { limits } from '../../../core/model/limits.ts';
import { Refusal } from '../../../core/model/refusal.ts';
import { aJobForXml } from '../../support/arbitrary-values.ts';
import type { Parser } from '../parser.ts';

/** What Drover reads, but never writes. */
const foreign = [
  `<Job><Dependencies><Parent GroupId="1"><Child GroupId="2"/></Parent><Parent GroupId="2"><Child GroupId="3"/></Parent></Dependencies>
  <Tasks><Task Name="a1" GroupId="1" CommandLine="x"/><Task GroupId="3" CommandLine="x" RequestedNodeGroup=""/></Tasks></Job>`,
  `<?xml version="1.0" encoding="windows-1252"?><!-- 1 --><h:Job xmlns:h="urn:x" State="Running" Runtime="00:02:30" HoldUntil="2/17/2110 6:02:32 AM"
  AskedNodes="n1,n2" SoftwareLicense="a1:2" MinimumNumberOfProcessors="2"><Tasks><Task Depend="a" Other1="&#49;" CommandLine="x {}"
  IsParametric="true"><Inputs><![CDATA[a1\nb]]></Inputs></Task></Tasks></h:Job>`,
];

export const jobXml: Parser<null> = {
  valid: fc.record({
    text: fc.oneof(
      aJobForXml.map((job) => writeJobXml(job)),
      fc.constantFrom(...foreign),
    ),
    context: fc.constant(null),
  }),
  pieces: [
    ...'<>/=&;:,'.split(''),
    '<a>',
    '</a>',
    '<!--',
    '<![CDATA[',
    '<!DOCTYPE a>',
    '&#0;',
    '&amp;',
    ' xmlns:a1="b"',
    ' Unknown1=""',
    '<Task Name="b1" GroupId="1" CommandLine="x"/><Task GroupId="3" CommandLine="x"/>',
    '<Parent GroupId="1"><Child GroupId="3"/></Parent>',
  ],
  maxLength: limits.xmlBytes,
  check({ text }) {
    const job = readJobXml(Buffer.from(text));
    // The first export may put a setting in its usual form. From then on nothing may change.
    const exported = writeJobXml(readJobXml(writeJobXml(job)));
    assert.ok(writeJobXml(readJobXml(exported)) === exported, 'The job changes with each export.');
  },
  isRefusal: (error) => error instanceof Refusal,
};
