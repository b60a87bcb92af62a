import type { JobDefinition } from '../../../../core/contract/api/jobs.ts';
import { readJobXml } from '../../../../core/formats/job-xml/read.ts';
import { writeJobXml } from '../../../../core/formats/job-xml/write.ts';
import { api } from '../../../api/call.ts';
import { readXmlFile, saveFile } from '../../../app/files.ts';

export function readJobFile(file: File): Promise<JobDefinition> {
  return readXmlFile(file, readJobXml);
}

export async function exportJob(jobId: number): Promise<void> {
  saveFile(`Job ${jobId}.xml`, [writeJobXml(await api('jobs.definition', { jobId }))]);
}
