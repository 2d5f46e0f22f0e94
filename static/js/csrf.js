// Logging in again in another tab changes the token, and a draft in this one must still be savable.
export const csrfToken = () => document.cookie.match(/(?:^|; )memory_csrf=(\w+)/)?.[1];
