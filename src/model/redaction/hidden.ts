/** What stands in a report for something that was taken out, as in GitHub's own logs. */
export const HIDDEN = '***'
