import FileDownloadOutlined from '@mui/icons-material/FileDownloadOutlined';
import { useState, type ReactNode } from 'react';
import { attempt } from '../app/attempt.ts';
import { saveFile } from '../app/files.ts';
import { ToolButton } from './controls.tsx';

interface ExportButtonProps {
  label: string;
  fileName: string;
  parts: () => AsyncIterable<BlobPart>;
}

/** Saves a file that is fetched piece by piece. */
export function ExportButton({ label, fileName, parts }: ExportButtonProps): ReactNode {
  const [busy, setBusy] = useState(false);

  async function save(): Promise<void> {
    setBusy(true);
    // The browser may keep blobs on disk, where strings would fill the page's memory.
    const blobs: Blob[] = [];
    for await (const part of parts()) blobs.push(new Blob([part]));
    saveFile(fileName, blobs);
  }

  return (
    <ToolButton
      label={label}
      icon={FileDownloadOutlined}
      busy={busy}
      onClick={() => void attempt(save).then(() => setBusy(false))}
    />
  );
}
