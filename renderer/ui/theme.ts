import { alpha, createTheme, type Theme } from '@mui/material/styles';

declare module '@mui/material/styles' {
  interface TypeBackground {
    /** Behind the panes at the window's edges. */
    chrome: string;
  }
}

export const monospace = '"Cascadia Mono", Consolas, "DejaVu Sans Mono", ui-monospace, monospace';

const palettes = {
  light: {
    primary: { main: '#1b5fc1' },
    success: { main: '#17753a' },
    warning: { main: '#955800' },
    error: { main: '#c0262d' },
    text: { primary: '#1b2029', secondary: '#555e6d' },
    background: { default: '#ffffff', paper: '#ffffff', chrome: '#f5f6f8' },
    divider: '#e0e3e8',
  },
  dark: {
    primary: { main: '#7db2ff' },
    success: { main: '#5fca86' },
    warning: { main: '#e8b354' },
    error: { main: '#ff8a8a' },
    text: { primary: '#e4e8ee', secondary: '#a0a9b7' },
    background: { default: '#14171c', paper: '#1d2128', chrome: '#1a1d23' },
    divider: '#2e343e',
  },
};

export function themeFor(mode: 'light' | 'dark'): Theme {
  const palette = palettes[mode];
  const focusRing = { outline: `2px solid ${palette.primary.main}`, outlineOffset: -2 };
  const floating = { border: `1px solid ${palette.divider}`, boxShadow: '0 8px 28px rgb(0 0 0 / 0.16)' };
  return createTheme({
    palette: { mode, ...palette, info: palette.primary },
    shape: { borderRadius: 6 },
    typography: {
      fontFamily: 'Inter, "Segoe UI Variable Text", "Segoe UI", system-ui, sans-serif',
      fontSize: 12,
      h1: { fontSize: 16, fontWeight: 600, lineHeight: 1.4, letterSpacing: 0 },
      h2: { fontSize: 15, fontWeight: 600, lineHeight: 1.4, letterSpacing: 0 },
      h3: { fontSize: 13, fontWeight: 600, lineHeight: 1.5, letterSpacing: 0 },
      body1: { fontSize: 13 },
      body2: { fontSize: 13 },
      caption: { fontSize: 12, lineHeight: 1.45 },
      button: { fontSize: 13, fontWeight: 500, textTransform: 'none' },
    },
    components: {
      MuiCssBaseline: {
        styleOverrides: {
          'html, body, #root': { height: '100%', overflow: 'hidden' },
          ':focus-visible': focusRing,
          '::-webkit-scrollbar': { width: 12, height: 12 },
          '::-webkit-scrollbar-corner': { background: 'transparent' },
          '::-webkit-scrollbar-thumb': {
            background: `${alpha(palette.text.secondary, 0.4)} padding-box`,
            border: '3px solid transparent',
            borderRadius: 6,
            minHeight: 32,
          },
        },
      },
      MuiButtonBase: {
        defaultProps: { disableRipple: true },
        styleOverrides: { root: { '&.Mui-focusVisible': focusRing } },
      },
      MuiButton: {
        defaultProps: { size: 'small', disableElevation: true },
        styleOverrides: {
          root: { fontSize: 13, paddingBlock: 3, paddingInline: 10, whiteSpace: 'nowrap', flexShrink: 0 },
          contained: { '&.Mui-focusVisible': { outlineOffset: 2 } },
        },
      },
      MuiIconButton: { defaultProps: { size: 'small' }, styleOverrides: { root: { borderRadius: 6 } } },
      MuiSvgIcon: { styleOverrides: { root: { fontSize: 18 } } },
      MuiCheckbox: { defaultProps: { size: 'small', disableRipple: true }, styleOverrides: { root: { padding: 4 } } },
      MuiFormControlLabel: { styleOverrides: { root: { marginLeft: -4, gap: 4 } } },
      MuiTextField: { defaultProps: { size: 'small' } },
      MuiOutlinedInput: {
        styleOverrides: {
          root: { background: palette.background.default },
          input: { '&.MuiInputBase-input': { paddingBlock: 5.5, outline: 0 }, paddingLeft: 9 },
          notchedOutline: { borderColor: alpha(palette.text.secondary, 0.4) },
        },
      },
      MuiPaper: { styleOverrides: { root: { backgroundImage: 'none' } } },
      MuiPopover: {
        defaultProps: { transitionDuration: 0, anchorOrigin: { vertical: 'bottom', horizontal: 'left' } },
        styleOverrides: { paper: floating },
      },
      MuiMenu: { defaultProps: { transitionDuration: 0 }, styleOverrides: { list: { padding: 4, outline: 0 } } },
      MuiMenuItem: {
        styleOverrides: { root: { gap: 8, padding: '4px 10px', borderRadius: 4, '&&': { minHeight: 28 } } },
      },
      MuiDialog: {
        defaultProps: { transitionDuration: 0 },
        styleOverrides: {
          backdrop: { background: `rgb(8 12 20 / ${mode === 'dark' ? 0.55 : 0.3})` },
          paper: { ...floating, borderRadius: 10, outline: 0 },
        },
      },
      MuiTabs: { styleOverrides: { root: { minHeight: 34 }, indicator: { transition: 'none' } } },
      MuiTab: { styleOverrides: { root: { minHeight: 34, minWidth: 0, padding: '6px 12px' } } },
      MuiAlert: {
        styleOverrides: {
          root: ({ ownerState: { severity = 'success' }, theme }) => {
            const tint = alpha(theme.palette[severity].main, mode === 'dark' ? 0.14 : 0.1);
            return {
              padding: '0 12px',
              alignItems: 'center',
              overflowWrap: 'anywhere',
              color: palette.text.primary,
              background: `linear-gradient(${tint}, ${tint}) ${palette.background.paper}`,
            };
          },
        },
      },
      MuiLinearProgress: { styleOverrides: { root: { height: 6, borderRadius: 3, background: palette.divider } } },
      MuiTooltip: { defaultProps: { enterDelay: 500, disableInteractive: true } },
    },
  });
}
