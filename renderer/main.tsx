import { QueryClientProvider } from '@tanstack/react-query';
import { createRoot } from 'react-dom/client';
import { codeInAddress, redeemCode } from './api/call.ts';
import { followChanges } from './api/connection.ts';
import { queryClient } from './api/queries.ts';
import { features } from './features/index.ts';
import { App } from './shell/app.tsx';

// A new address that is pasted into an open tab differs only after its #, so the browser does not load it.
addEventListener('hashchange', () => codeInAddress() !== null && location.reload());

void redeemCode().then(() => {
  void followChanges();
  createRoot(document.getElementById('root')!).render(
    <QueryClientProvider client={queryClient}>
      <App features={features} />
    </QueryClientProvider>,
  );
});
